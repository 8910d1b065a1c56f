// burnish(1), from the tables of subcommands, options and filters.
#ifndef BURNISH_MAN_PAGE_H
#define BURNISH_MAN_PAGE_H

void print_man_page(void);

#endif
