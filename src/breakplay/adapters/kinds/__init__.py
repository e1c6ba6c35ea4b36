"""One `Adapter` for each kind of game. `breakplay.spec.adapter.ADAPTERS` lists them."""
