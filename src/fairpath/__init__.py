"""Fair major recommendations, and the measures that check them."""
