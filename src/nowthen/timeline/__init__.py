"""What held when. Everything here is a pure function of claims and the links between them."""
