canonical: skills
mirrors: [.agents/skills]
publish: AGENTS.md
