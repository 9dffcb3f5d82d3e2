/** What guide.py declares ahead of the scripts. */
declare const guide: {
  origin: string;
  /** The names of the search boxes that need a server. */
  fields: string[];
  /** The files of the site's search pages that need none. */
  spared: string[];
  /** Whether every page leads to the search. */
  control: boolean;
  /** What a frame shows in place of a page that the copy lacks. See notice.py. */
  noticePrefix: string;
  noticeTemplate: string;
};
