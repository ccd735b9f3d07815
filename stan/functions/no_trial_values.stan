/** For a learner that defines no chosen value, prediction error and bonus. */
vector trial_values(vector state, vector theta, int t, data vector counts, int choice, real reward) {
  return rep_vector(not_a_number(), 3);
}
