"""What no chapter imports: the commands behind the lab, lectures, the site and marking."""
