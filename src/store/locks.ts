/** Keys of PostgreSQL's advisory locks. The high bytes spell "bug", to keep clear of other programs' keys. */
export const advisoryLocks = { migration: 0x62756701, leader: 0x62756702, spend: 0x62756703 } as const;
