# Prints a page's C snippets as a source file, or only those that match `wanted`. A snippet that is
# only statements becomes the body of SNIPPET(name), which the caller defines.

/^ *```c *$/ { first = FNR + 1; code = ""; next }

first && /^ *```/ {
    if (code ~ wanted) {
        whole = code ~ /(^|\n)(#include|typedef|static|int main)/
        printf "%s#line %d \"%s\"\n%s%s\n", whole ? "" : "SNIPPET(line_" first ") {{\n", first,
            FILENAME, code, whole ? "" : "}}"
    }
    first = 0
}

first { code = code $0 "\n" }
