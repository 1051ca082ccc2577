# The FETA paper, section 3.2.
new: 0.974*pfp(0.032) + 0.026*singleton
inner: 0.96*pfp(0.013) + 0.04*singleton
