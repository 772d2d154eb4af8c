# Turns preprocessed cudnn.h into weak definitions with the real prototypes. What a stub does
# follows from its name: create or destroy a descriptor, report sizes, or take time on a stream.

function parameter_name(parameter) {
    sub(/.*[ *]/, "", parameter)
    return parameter
}

BEGIN {
    RS = ";"
    print "#include \"cudnn/operation.h\""
}

{
    gsub(/[ \t\n]+/, " ")
    if ($0 ~ /typedef/ || !match($0, /cudnnStatus_t cudnn[A-Za-z0-9_]+ ?\(.*\)/))
        next
    prototype = substr($0, RSTART, RLENGTH)
    name = prototype
    sub(/^cudnnStatus_t /, "", name)
    sub(/ ?\(.*/, "", name)
    if (seen[name]++)
        next
    list = prototype
    sub(/^[^(]*\( ?/, "", list)
    sub(/ ?\)$/, "", list)
    count = split(list, parameters, / ?, ?/)
    first = parameter_name(parameters[1])

    print "\n__attribute__((weak)) " prototype "\n{"
    if (name ~ /^cudnnCreate/ && parameters[1] ~ /\*/) {
        print "    ENTER();\n    return CREATE(" first ", SIM_OPAQUE, sizeof(struct sim_object));"
    } else if (name ~ /^cudnnDestroy/ && count == 1) {
        print "    ENTER();\n    return destroy(" first ", SIM_OPAQUE);"
    } else if (parameters[1] ~ /cudnnHandle_t/ &&
               name !~ /Get|Find|Descriptor$|Algorithm|Query|Make|CudaGraph/) {
        print "    ENTER_OPERATION();\n    return operation_run_plain(" first ", __func__);"
    } else {
        print "    ENTER();\n    sim_note_stub(__func__);"
        for (i = 1; i <= count; i++) {
            if (parameters[i] ~ /^size_t \*[A-Za-z]+$/) {
                size = parameter_name(parameters[i])
                print "    if (" size ")\n        *" size " = DEFAULT_BYTES;"
            }
        }
        print "    return CUDNN_STATUS_SUCCESS;"
    }
    print "}"
}
