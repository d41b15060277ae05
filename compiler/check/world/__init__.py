"""The map, the units, their effects and the referee."""
