#include "config/directives.h"

#include "config/node.h"

#include <yaml.h>

static int get_depth_change(yaml_token_type_t type) {
    switch (type) {
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
        return 1;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
        return -1;
    default:
        return 0;
    }
}

size_t config_find_tag_directive(const char *text, size_t size) {
    yaml_parser_t scanner;
    if (!yaml_parser_initialize(&scanner)) {
        return 0;
    }
    yaml_parser_set_input_string(&scanner, (const unsigned char *)text, size);
    size_t line = 0, depth = 0; // each token costs the scanner as much as it is deep
    yaml_token_t token;
    while (!line && depth <= MAX_NESTING_DEPTH && yaml_parser_scan(&scanner, &token) &&
           token.type != YAML_NO_TOKEN) {
        depth += get_depth_change(token.type);
        line = token.type == YAML_TAG_DIRECTIVE_TOKEN ? token.start_mark.line + 1 : 0;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&scanner);
    return line;
}
