import {
  BadgeCheck,
  Bookmark,
  Cable,
  Cpu,
  ListChecks,
  type LucideIcon,
  MessagesSquare,
  Monitor,
  Package,
  Plug,
  ScanText,
  ScrollText,
  ShieldCheck,
  WandSparkles,
  Webhook,
} from 'lucide-react'
import type { ComponentType } from 'react'
import { ApiPage } from '../api/ApiPage.tsx'
import { InstructionsPage } from '../extensions/InstructionsPage.tsx'
import { MemoryPage } from '../extensions/MemoryPage.tsx'
import { SkillsPage } from '../extensions/SkillsPage.tsx'
import { BundlesPage } from '../hooks/BundlesPage.tsx'
import { HooksPage } from '../hooks/HooksPage.tsx'
import { McpPage } from '../mcp/McpPage.tsx'
import { ApprovalsPage } from '../rules/ApprovalsPage.tsx'
import { RulesPage } from '../rules/RulesPage.tsx'
import { fieldsOf } from '../settings/FieldSections.tsx'
import { ImagesPage } from '../vision/ImagesPage.tsx'

interface Page {
  name: string
  icon: LucideIcon
  /** The heading that it stands under in the list. */
  group?: 'Extend'
  Content: ComponentType
}

export const PAGES: Page[] = [
  { name: 'Model', icon: Cpu, Content: fieldsOf('Model', 'Local engine') },
  { name: 'Images', icon: ScanText, Content: ImagesPage },
  { name: 'Tasks', icon: ListChecks, Content: fieldsOf('Tasks') },
  { name: 'Sessions', icon: MessagesSquare, Content: fieldsOf('Sessions', 'Kinds') },
  { name: 'Rules', icon: ShieldCheck, Content: RulesPage },
  { name: 'Approvals', icon: BadgeCheck, Content: ApprovalsPage },
  { name: 'Desktop', icon: Monitor, Content: fieldsOf('Window', 'Desktop') },
  { name: 'Instructions', icon: ScrollText, group: 'Extend', Content: InstructionsPage },
  { name: 'Skills', icon: WandSparkles, group: 'Extend', Content: SkillsPage },
  { name: 'Memory', icon: Bookmark, group: 'Extend', Content: MemoryPage },
  { name: 'MCP servers', icon: Plug, group: 'Extend', Content: McpPage },
  { name: 'Hooks', icon: Webhook, Content: HooksPage, group: 'Extend' },
  { name: 'Bundles', icon: Package, Content: BundlesPage, group: 'Extend' },
  { name: 'Local API', icon: Cable, group: 'Extend', Content: ApiPage },
]
