kind: social_learning
name: pairs
data: {path: own.csv, columns: {pair: partner, phase: stage, condition: shown}}
demonstrators: {path: agents.csv}
task: {arms: [a, b, c], grid: [[a, b], [c, null]], means: [1, 2, 3]}
watching: {lead: 3, earliest_switch: 5, phases: [observe, play]}
