<zreplay>
  <source programs="cobol/*.cbl" copybooks="copy" maps="bms/*.bms"/>
  <playback files="recordings/*.zrec"/>
  <testcase library="../target/release" moduleName="sample_exits" tests="* task *,sample_exits *"/>
  <scenarios files="tests/*.scenario"/>
</zreplay>
