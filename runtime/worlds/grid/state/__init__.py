"""What a grid game is made of: its records, the board, the units and their pending orders."""
