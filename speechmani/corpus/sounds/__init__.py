"""How labels sound: the IPA, other phonetic alphabets, and inventories of phones."""
