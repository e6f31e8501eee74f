"""Mathematics, physics, chemistry, biology and computer science."""
