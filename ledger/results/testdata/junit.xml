<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="99">
  <testsuite name="tides\high.test.js" timestamp="2026-03-04T00:00:00">
    <testcase classname="High" name="reads" time="0.5"/>
    <testcase classname="High" name="rounds"><failure message="wrong">&#27;[31mExpected: 4</failure></testcase>
    <testsuite name="knots">
      <testcase classname="knots.Bowline" name="holds"><error message="no rope"/></testcase>
      <testcase classname="knots.Bowline" name="slips"><skipped/></testcase>
      <testcase classname="knots.Bowline" name="wet" status="notrun"/>
      <testcase classname="knots.Bowline" name="flaky"><flakyFailure message="slipped"/></testcase>
    </testsuite>
  </testsuite>
</testsuites>
