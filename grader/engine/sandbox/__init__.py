"""The warm interpreter, its confinement, and the code that runs inside."""
