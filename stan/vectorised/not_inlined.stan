// The fast pass needs stanc to inline it. Every other function would then be compiled 20 times over
// too, but stanc inlines none that is overloaded. So these are never called.
void all_parameters() {}
void total_log_prior() {}
void from_standard() {}
void log_share() {}
void stepwise_log_lik() {}
void choices_log_lik() {}
void led_by() {}
void menu_of() {}
void firsts() {}
void starts_of_blocks() {}
void is_safe_to_vectorise() {}
void linear_gains() {}
void general_gains() {}
void traces() {}
void entry_count() {}
