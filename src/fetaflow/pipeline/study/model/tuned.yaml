# A model: one `formula`, or one for `new` and one for `inner`. Numbers that are left out are fitted.
new: pfp
inner: degree + random
