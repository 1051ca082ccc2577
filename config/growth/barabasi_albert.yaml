# Three links for each newcomer and no inner links. With the model degree, this is Barabási-Albert.
outer: {new: 3, inner: 0}
