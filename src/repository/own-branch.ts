/** Rule 2: the only branches that the bot may push, or open a pull request from. */
export const ownBranch = /^(?:(?:fix\/dc|feat\/fr)-\d+(?:-\d+)?|auto\/fix-issue-\d+|auto\/run-[\w-]+)$/;
