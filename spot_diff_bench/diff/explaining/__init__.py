"""What happened to each piece: it moved, was resized or recoloured, came or went."""
