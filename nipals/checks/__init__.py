"""Everything that judges numbers: cross-checks, hand calculations and other implementations."""
