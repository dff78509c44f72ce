/** What a bundle adds to the skills and memories. Both are read-only. */
export interface BundledFolders {
  bundle: string
  /** Holds a folder a skill, each with its `SKILL.md`. */
  skills?: string
  /** Holds a Markdown file a memory. */
  memories?: string
  /** Why a file may not be loaded, or null. It is given the very bytes that would be, and answers for a skill's whole folder. */
  refuses(path: string, bytes: Buffer): string | null
}

/** The bundles in force in a project, or with null outside any. It is asked at every load. */
export type Bundled = (project: string | null) => Promise<BundledFolders[]>
