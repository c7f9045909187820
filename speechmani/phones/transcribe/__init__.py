"""From speech to text: a network that scores units of spelling, and a language model of them."""
