/** What additions.py declares ahead of the scripts, from policy/matching.py. */
declare const patterns: Record<
  "tracking" | "version" | "sizeName" | "sizeInPath" | "file" | "picture" | "index",
  string
>;
