/** What additions.py declares ahead of the scripts, from the modules that have `PATTERNS`. */
declare const patterns: Record<
  | "tracking" | "version" | "sizeName" | "sizeInPath" | "file" | "picture" | "index"
  | "browsersHeader" | "passingHeader" | "graphQuery" | "graphMutation"
  | "trackerHost" | "trackerPath" | "consent",
  string
>;
