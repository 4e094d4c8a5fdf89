typedef struct Entry Item;
Item combine(Item a, Item b) { return b.value > a.value ? b : a; }
