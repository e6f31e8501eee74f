"""How people's votes decide something, whatever it is and wherever they cast them."""
