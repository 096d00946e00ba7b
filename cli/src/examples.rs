//! The examples that end each command's `--help`.

const EXAMPLES: &str = "\
zreplay init
zreplay init -c app/zreplay.xml --overwrite
zreplay test
zreplay test 'missing customer' --trace
zreplay test --junit junit.xml --lcov coverage.info --fail-under 80
zreplay merge 1.json 2.json --junit junit.xml
zreplay mutate CUSTINQ --fail-under 90
zreplay run cobol/POSTING.cbl --parm 2025-01-15 --dd TRANS=day.txt
zreplay run CUSTINQ --commarea 0000000042 --record inquiry.zrec
zreplay serve --listen 3271 --record session.zrec
zreplay check
zreplay check cobol/CUSTINQ.cbl --deny all
zreplay check --xref CA-RETURN-CODE
zreplay fragment CUSTINQ --paragraph READ-CUSTOMER
zreplay fragment CUSTINQ --lines 120-140 --out tests/lines.scenario
zreplay generate CUSTINQ --out tests/custinq.scenario
zreplay generate --all --out tests/generated
zreplay accept 'inquiry.plbck task 1'
zreplay review
zreplay review 'late fee' --accept
zreplay exits -c app/zreplay.xml
zreplay new-exits exits
zreplay show recordings/inquiry.zrec
zreplay extract day.plbck --task 2,5-7 -o cases.zrec
zreplay extract day.plbck --mask CA-LAST-NAME -o shared.zrec
zreplay diff before.plbck after.zrec --ignore CA-TIMESTAMP
zreplay diff old.dat new.dat --copybook ACCOUNT.cpy --key ACCOUNT-ID
zreplay data ACCOUNT.cpy --records 1000 --out accounts.ebc --rule 'STATUS IS \"C\"'
zreplay completions bash > ~/.local/share/bash-completion/completions/zreplay
zreplay completions fish > ~/.config/fish/completions/zreplay.fish";

fn of(command: &str) -> impl Iterator<Item = &'static str> {
    EXAMPLES.lines().filter(move |line| line.split(' ').nth(1) == Some(command))
}

pub fn add(command: clap::Command) -> clap::Command {
    let mut help = command.get_after_help().map(|it| format!("{it}\n\n")).unwrap_or_default();
    help += "Examples:";
    help.extend(of(command.get_name()).map(|line| format!("\n  {line}")));
    command.after_help(help)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_shows_an_example() {
        for command in crate::command_line().get_subcommands() {
            let help = command.clone().render_help().to_string();
            let example = format!("Examples:\n  zreplay {}", command.get_name());
            assert!(help.contains(&example), "{help}");
        }
    }

    #[test]
    fn every_example_parses() {
        for line in super::EXAMPLES.lines() {
            let words = shlex::split(line).unwrap().into_iter().take_while(|word| word != ">");
            if let Err(error) = crate::command_line().try_get_matches_from(words) {
                panic!("{line}\n{error}");
            }
        }
    }
}
