"""`errata demo --web`: the candle shop as a page on loopback."""
