"""Path-finding. `first_step` is the way in, and `finders` picks the searches for a scenario.

They all give the same step. Each is the quickest for some paths:

- `first_step` itself, for one with no detour;
- `wavefront`, for detours round units and scattered walls;
- `astar`, with `distance_tables`, where the walls make the way winding;
- `quickest`, with `guides`, in its place where some terrain is slow.
"""
