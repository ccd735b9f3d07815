// Every arm on offer is as likely as any other, as each utility starts at 0. Nothing is learnt.
start {
}
choose {
}
learn {
}
