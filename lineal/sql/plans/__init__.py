"""The trees that a query passes through. No node is changed once it is made."""
