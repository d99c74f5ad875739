"""What students run on their own computers, in a notebook or as a command.

The site serves these modules joined into one file, so no two may define the same name. They use only the
standard library of Python 3.9.
"""
