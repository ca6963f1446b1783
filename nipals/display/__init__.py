"""One description of each result's tables and charts, and the renderers that draw it."""
