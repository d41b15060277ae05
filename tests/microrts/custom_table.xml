<rts.units.UnitTypeTable moveConflictResolutionStrategy="3">
  <rts.units.UnitType ID="0" name="Ore" cost="1" hp="1" minDamage="1" maxDamage="1" attackRange="1" produceTime="10" moveTime="10" attackTime="10" harvestTime="10" returnTime="10" harvestAmount="1" sightRadius="0" isResource="true" isStockpile="false" canHarvest="false" canMove="false" canAttack="false"/>
  <rts.units.UnitType ID="1" name="Keep" cost="4" hp="9" minDamage="0" maxDamage="1" attackRange="2" produceTime="70" moveTime="7" attackTime="13" harvestTime="10" returnTime="10" harvestAmount="1" sightRadius="4" isResource="false" isStockpile="true" canHarvest="false" canMove="false" canAttack="true">
    <produces type="Miner"/>
    <produces type="Cart"/>
  </rts.units.UnitType>
  <rts.units.UnitType ID="2" name="Miner" cost="1" hp="3" minDamage="1" maxDamage="2" attackRange="1" produceTime="17" moveTime="3" attackTime="4" harvestTime="6" returnTime="25" harvestAmount="3" sightRadius="2" isResource="false" isStockpile="false" canHarvest="true" canMove="true" canAttack="true">
    <produces type="Keep"/>
    <produces type="Drill"/>
  </rts.units.UnitType>
  <rts.units.UnitType ID="3" name="Cart" cost="2" hp="2" minDamage="1" maxDamage="1" attackRange="1" produceTime="0" moveTime="5" attackTime="10" harvestTime="10" returnTime="10" harvestAmount="1" sightRadius="1" isResource="false" isStockpile="true" canHarvest="false" canMove="true" canAttack="false"/>
  <rts.units.UnitType ID="4" name="Drill" cost="0" hp="1" minDamage="1" maxDamage="1" attackRange="1" produceTime="90" moveTime="4" attackTime="10" harvestTime="2" returnTime="10" harvestAmount="2" sightRadius="1" isResource="false" isStockpile="false" canHarvest="true" canMove="false" canAttack="false"/>
</rts.units.UnitTypeTable>
