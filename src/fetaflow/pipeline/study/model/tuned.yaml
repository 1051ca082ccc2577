# A model: one `formula`, or one for `new` and one for `inner`. Numbers that are left out are fitted.
new: pfp
inner: degree + random
# from 2005-01-01: degree + random # another model from this time on
