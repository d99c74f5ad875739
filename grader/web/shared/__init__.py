"""What every page uses: the visitor, errors, forms and the layout."""
