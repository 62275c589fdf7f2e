/** Characters in one contender, its URL included. */
export const MAX_CONTENDER_LENGTH = 8192;
