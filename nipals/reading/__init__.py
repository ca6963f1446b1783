"""Users' tables and the bundled examples."""
