<zreplay>
  <source programs="*.cbl"/>
  <region sql="schema.sql">
    <dataset name="BENCH.ACCOUNTS" files="ACCOUNTS" recordLength="300" keyLength="8"/>
    <transaction id="VSAM" program="PAYVSAM"/>
    <transaction id="DB2" program="PAYSQL"/>
  </region>
</zreplay>
