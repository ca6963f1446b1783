"""The package's version, which workbooks and test vectors record."""

__version__ = "0.2.0"
