#include "graph/node.h"

#include <stdlib.h>

#include "common/trace.h"

struct node *node_new(int type)
{
    struct node *node = malloc(sizeof *node);
    if (node)
        *node = (struct node){.references = 1, .type = type};
    return node;
}

struct node *node_keep(struct node *node)
{
    if (node)
        node->references++;
    return node;
}

static void unlink_attribute(struct attribute **link)
{
    struct attribute *attribute = *link;
    *link = attribute->next;
    for (uint32_t i = 0; attribute->of_nodes && i < attribute->count; i++)
        node_release(attribute->values[i].node);
    free(attribute);
}

void node_release(struct node *node)
{
    if (!node || --node->references)
        return;
    while (node->attributes)
        unlink_attribute(&node->attributes);
    free(node->digest);
    free(node);
}

/* Where the attribute is linked in, or the end of the list. */
static struct attribute **link_of(const struct node *node, int name)
{
    struct attribute **link = (struct attribute **)&node->attributes;
    while (*link && (*link)->name != name)
        link = &(*link)->next;
    return link;
}

void node_unset(struct node *node, int name)
{
    if (!node)
        return;
    free(node->digest);
    node->digest = NULL;
    struct attribute **link = link_of(node, name);
    if (*link)
        unlink_attribute(link);
}

struct attribute *node_set(struct node *node, int name, bool of_nodes, uint32_t count)
{
    node_unset(node, name);
    struct attribute *attribute =
        node ? calloc(1, sizeof *attribute + count * sizeof(union value)) : NULL;
    if (attribute) {
        attribute->name = name;
        attribute->of_nodes = of_nodes;
        attribute->count = count;
        *link_of(node, name) = attribute;
    }
    return attribute;
}

void node_set_number(struct node *node, int name, int64_t number)
{
    struct attribute *attribute = node_set(node, name, false, 1);
    if (attribute)
        attribute->values[0].number = number;
}

void node_set_child(struct node *node, int name, struct node *child)
{
    struct attribute *attribute = node_set(node, name, true, 1);
    if (attribute)
        attribute->values[0].node = child;
    else
        node_release(child);
}

const struct attribute *node_numbers(const struct node *node, int name)
{
    const struct attribute *attribute = node ? *link_of(node, name) : NULL;
    return attribute && !attribute->of_nodes ? attribute : NULL;
}

const struct attribute *node_children(const struct node *node, int name)
{
    const struct attribute *attribute = node ? *link_of(node, name) : NULL;
    return attribute && attribute->of_nodes ? attribute : NULL;
}

int64_t node_number(const struct node *node, int name)
{
    const struct attribute *attribute = node_numbers(node, name);
    return attribute && attribute->count ? attribute->values[0].number : VALUE_UNKNOWN;
}

struct node *node_child(const struct node *node, int name)
{
    const struct attribute *attribute = node_children(node, name);
    return attribute && attribute->count ? attribute->values[0].node : NULL;
}
