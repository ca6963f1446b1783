"""The conformance kit: is another PLS implementation right, and if not, what kind of fault has it?"""
