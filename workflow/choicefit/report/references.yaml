# Each is cited in the text by its key, with or without brackets around the year.
"Ahn et al. 2014":
  author: Ahn WY, Vasilev G, Lee SH, Busemeyer JR, Kruschke JK, Bechara A, Vassileva J
  title: "Decision-making in stimulant and opiate addicts in protracted abstinence: evidence from computational modeling with pure users"
  journal: Frontiers in Psychology
  volume: 5
"Aylward et al. 2019":
  author: Aylward J, Valton V, Ahn WY, Bond RL, Dayan P, Roiser JP, Robinson OJ
  title: "Altered learning under uncertainty in unmedicated mood and anxiety disorders"
  journal: Nature Human Behaviour
  volume: 3
  pages: 1116-1123
"Bavard et al. 2021":
  author: Bavard S, Rustichini A, Palminteri S
  title: "Two sides of the same coin: beneficial and detrimental consequences of range adaptation in human reinforcement learning"
  journal: Science Advances
  volume: 7
  pages: eabe0340
"Collins & Frank 2012":
  author: Collins AGE, Frank MJ
  title: "How much of reinforcement learning is working memory, not reinforcement learning? A behavioral, computational, and neurogenetic analysis"
  journal: European Journal of Neuroscience
  volume: 35
  pages: 1024-1035
"Daw et al. 2006":
  author: Daw ND, O'Doherty JP, Dayan P, Seymour B, Dolan RJ
  title: "Cortical substrates for exploratory decisions in humans"
  journal: Nature
  volume: 441
  pages: 876-879
"Daw et al. 2011":
  author: Daw ND, Gershman SJ, Seymour B, Dayan P, Dolan RJ
  title: "Model-based influences on humans' choices and striatal prediction errors"
  journal: Neuron
  volume: 69
  pages: 1204-1215
"Nay & Vorobeychik 2016":
  author: Nay JJ, Vorobeychik Y
  title: "Predicting human cooperation"
  journal: PLOS ONE
  volume: 11
  pages: e0155656
"den Ouden et al. 2013":
  author: den Ouden HEM, Daw ND, Fernandez G, Elshout JA, Rijpkema M, Hoogman M, Franke B, Cools R
  title: "Dissociable effects of dopamine and serotonin on reversal learning"
  journal: Neuron
  volume: 80
  pages: 1090-1100
"Frank et al. 2007":
  author: Frank MJ, Moustafa AA, Haughey HM, Curran T, Hutchison KE
  title: "Genetic triple dissociation reveals multiple roles for dopamine in reinforcement learning"
  journal: Proceedings of the National Academy of Sciences
  volume: 104
  pages: 16311-16316
"Gläscher et al. 2009":
  author: Gläscher J, Hampton AN, O'Doherty JP
  title: "Determining a role for ventromedial prefrontal cortex in encoding action-based value signals during reward-related decision making"
  journal: Cerebral Cortex
  volume: 19
  pages: 483-495
"Guitart-Masip et al. 2012":
  author: Guitart-Masip M, Huys QJM, Fuentemilla L, Dayan P, Duzel E, Dolan RJ
  title: "Go and no-go learning in reward and punishment: interactions between affect and effect"
  journal: NeuroImage
  volume: 62
  pages: 154-166
"Haines et al. 2018":
  author: Haines N, Vassileva J, Ahn WY
  title: "The Outcome-Representation Learning model: a novel reinforcement learning model of the Iowa Gambling Task"
  journal: Cognitive Science
  volume: 42
  pages: 2534-2561
"Kool et al. 2016":
  author: Kool W, Cushman FA, Gershman SJ
  title: "When does model-based control pay off?"
  journal: PLoS Computational Biology
  volume: 12
  pages: e1005090
"Li et al. 2011":
  author: Li J, Schiller D, Schoenbaum G, Phelps EA, Daw ND
  title: "Differential roles of human striatum and amygdala in associative learning"
  journal: Nature Neuroscience
  volume: 14
  pages: 1250-1252
"Palminteri et al. 2017":
  author: Palminteri S, Lefebvre G, Kilford EJ, Blakemore SJ
  title: "Confirmation bias in human reinforcement learning: evidence from counterfactual feedback processing"
  journal: PLoS Computational Biology
  volume: 13
  pages: e1005684
"Rigoux et al. 2014":
  author: Rigoux L, Stephan KE, Friston KJ, Daunizeau J
  title: "Bayesian model selection for group studies, revisited"
  journal: NeuroImage
  volume: 84
  pages: 971-985
"Seymour et al. 2012":
  author: Seymour B, Daw ND, Roiser JP, Dayan P, Dolan R
  title: "Serotonin selectively modulates reward value in human decision-making"
  journal: Journal of Neuroscience
  volume: 32
  pages: 5833-5842
"Stephan et al. 2009":
  author: Stephan KE, Penny WD, Daunizeau J, Moran RJ, Friston KJ
  title: "Bayesian model selection for group studies"
  journal: NeuroImage
  volume: 46
  pages: 1004-1017
"Suganuma et al. 2025":
  author: Suganuma H, Naito A, Katahira K, Kameda T
  title: "When to stop social learning from a predecessor in an information-foraging task"
  journal: Evolutionary Human Sciences
"Vehtari et al. 2021":
  author: Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner PC
  title: "Rank-normalization, folding, and localization: an improved R-hat for assessing convergence of MCMC"
  journal: Bayesian Analysis
  volume: 16
  pages: 667-718
"Watanabe 2013":
  author: Watanabe S
  title: "A widely applicable Bayesian information criterion"
  journal: Journal of Machine Learning Research
  volume: 14
  pages: 867-897
"Wilson & Collins 2019":
  author: Wilson RC, Collins AGE
  title: "Ten simple rules for the computational modeling of behavioral data"
  journal: eLife
  volume: 8
  pages: e49547
