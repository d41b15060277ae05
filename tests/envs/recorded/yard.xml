<rts.PhysicalGameState width="7" height="5">
  <terrain>00000000000000000100000000000000000</terrain>
  <players>
    <rts.Player ID="0" resources="9"></rts.Player>
    <rts.Player ID="1" resources="12"></rts.Player>
  </players>
  <units>
    <rts.units.Unit type="Resource" ID="0" player="-1" x="0" y="0" resources="3" hitpoints="1"></rts.units.Unit>
    <rts.units.Unit type="Resource" ID="1" player="-1" x="6" y="4" resources="30" hitpoints="1"></rts.units.Unit>
    <rts.units.Unit type="Base" ID="2" player="0" x="1" y="1" resources="0" hitpoints="10"></rts.units.Unit>
    <rts.units.Unit type="Worker" ID="3" player="0" x="0" y="2" resources="0" hitpoints="1"></rts.units.Unit>
    <rts.units.Unit type="Barracks" ID="4" player="0" x="3" y="0" resources="0" hitpoints="4"></rts.units.Unit>
    <rts.units.Unit type="Ranged" ID="5" player="0" x="1" y="3" resources="0" hitpoints="1"></rts.units.Unit>
    <rts.units.Unit type="Base" ID="6" player="1" x="5" y="3" resources="0" hitpoints="10"></rts.units.Unit>
    <rts.units.Unit type="Worker" ID="7" player="1" x="6" y="2" resources="0" hitpoints="1"></rts.units.Unit>
    <rts.units.Unit type="Barracks" ID="8" player="1" x="3" y="4" resources="0" hitpoints="4"></rts.units.Unit>
    <rts.units.Unit type="Heavy" ID="9" player="1" x="5" y="1" resources="0" hitpoints="4"></rts.units.Unit>
  </units>
</rts.PhysicalGameState>
