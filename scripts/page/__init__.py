"""The page behind `bordsport play`. The server holds the matches and the rules; the page shows what it is sent."""
