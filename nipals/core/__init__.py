"""Scaling, the equations, the two routes to a model, and the model itself. numpy alone."""
