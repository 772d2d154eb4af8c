# Turns the --help of a verb into lines of OPTION:VALUE:CHOICES:DESCRIPTION. Choices are written
# either as "--calls ops|all" or as a description that opens with "text (the default) or json".
function finish(    list, count, parts, i, pair, value, choices) {
    list = text
    gsub(/ \([^)]*\)/, "", list)
    sub(/[;:.].*/, "", list)
    if (list !~ /^[a-z0-9_]+(, [a-z0-9_]+)* or [a-z0-9_]+$/)
        list = ""
    gsub(/, | or /, " ", list)
    count = split(names, parts, ", ")
    for (i = count; i > 0; i--) {
        if (split(parts[i], pair, " ") > 1 || parts[i] ~ /^--/)
            value = pair[2]
        choices = value
        if (!gsub(/\|/, " ", choices))
            choices = list
        gsub(/:/, " ", value)
        print pair[1] ":" value ":" choices ":" text
    }
    names = ""
}
/^  +--?[a-z]/ && !/^         / {
    finish()
    sub(/^ +/, "")
    names = $0
    sub(/  .*/, "", names)
    text = substr($0, length(names) + 1)
    sub(/^ +/, "", text)
    next
}
names && sub(/^    +/, "") { text = text (text ? " " : "") $0; next }
{ finish() }
END { finish() }
