# Literals are bold on a terminal, which has no font C; and a hyphen must stay one that can be typed.
s/\\fC/\\fB/g
/^\./!s/\\?-/\\-/g
