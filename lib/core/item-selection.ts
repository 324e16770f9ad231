/** Items whose top-level attribute has a value, or starts with a prefix. */
export type ItemMatch = { readonly attribute: string } & ({ readonly value: string } | { readonly prefix: string });

/** The items of a table that expire: all of them, or those with any of the matches. Equal selections are equal JSON. */
export type ItemSelection = 'all' | readonly ItemMatch[];
