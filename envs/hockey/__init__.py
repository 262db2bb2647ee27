"""Hockey: two rinks of six cards, and one card drawn a turn."""
